/** A client of Confluent's schema registry API, and the bytes that name a schema in a message. */
@NullMarked
package io.tenon.connect.converters.registry;

import org.jspecify.annotations.NullMarked;
