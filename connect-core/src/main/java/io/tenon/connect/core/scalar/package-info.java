/** Coerces values to Connect's own scalar types, for the converters and for SQL's casts. */
@NullMarked
package io.tenon.connect.core.scalar;

import org.jspecify.annotations.NullMarked;
