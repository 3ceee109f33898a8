/**
 * The coercion layer that all sinks, lookups, converters and SQL share. It converts the values of
 * records to the types of columns, and to Connect's own types.
 */
@NullMarked
package io.tenon.connect.core.value;

import org.jspecify.annotations.NullMarked;
