/**
 * The converters. A converter may be called from any thread, and opens no connection until it is
 * used.
 */
@NullMarked
package io.tenon.connect.converters;

import org.jspecify.annotations.NullMarked;
