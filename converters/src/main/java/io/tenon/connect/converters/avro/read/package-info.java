/**
 * Decodes Avro's binary encoding directly to Connect data. In this package {@code Schema} is
 * Connect's class, and Avro's class is written with its full name.
 */
@NullMarked
package io.tenon.connect.converters.avro.read;

import org.jspecify.annotations.NullMarked;
