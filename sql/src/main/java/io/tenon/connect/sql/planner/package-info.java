/**
 * Turns a script's syntax tree into its logical plan. Every mistake that needs no broker is found
 * here, and thrown as a {@code SemanticException} with its line and column.
 */
@NullMarked
package io.tenon.connect.sql.planner;

import org.jspecify.annotations.NullMarked;
