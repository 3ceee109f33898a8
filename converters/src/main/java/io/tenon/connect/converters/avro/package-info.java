/**
 * Avro's binary encoding straight to and from Connect data. In this package {@code Schema} is
 * Connect's, and Avro's goes by its full name.
 */
@NullMarked
package io.tenon.connect.converters.avro;

import org.jspecify.annotations.NullMarked;
