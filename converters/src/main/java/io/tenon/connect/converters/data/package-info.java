/**
 * The code that all formats share: the declared schema, the projection of values to a schema, and
 * the limits on a message.
 */
@NullMarked
package io.tenon.connect.converters.data;

import org.jspecify.annotations.NullMarked;
