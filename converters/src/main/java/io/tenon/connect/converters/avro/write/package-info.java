/**
 * Encodes Connect data directly in Avro's binary encoding. In this package {@code Schema} is
 * Connect's class, and Avro's class is written with its full name.
 */
@NullMarked
package io.tenon.connect.converters.avro.write;

import org.jspecify.annotations.NullMarked;
