/** What every operator works with: its interface, its engine, and the handling of its effects. */
@NullMarked
package io.tenon.connect.sql.execution;

import org.jspecify.annotations.NullMarked;
