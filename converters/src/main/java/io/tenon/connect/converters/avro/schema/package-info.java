/**
 * The Avro converter's options, and the translation of schemas between Connect and Avro. In this
 * package {@code Schema} is Connect's class, and Avro's class is written with its full name.
 */
@NullMarked
package io.tenon.connect.converters.avro.schema;

import org.jspecify.annotations.NullMarked;
