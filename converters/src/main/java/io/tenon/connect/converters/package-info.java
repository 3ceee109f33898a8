/** The converters. Each may be called from any thread, and opens nothing until it is used. */
@NullMarked
package io.tenon.connect.converters;

import org.jspecify.annotations.NullMarked;
