/**
 * Turns the records of a script's topics into rows, and rows into records, with Tenon's converters.
 */
@NullMarked
package io.tenon.connect.sql.format;

import org.jspecify.annotations.NullMarked;
