/** Keys and values that a plugin parses or serializes itself, with Tenon's converters. */
@NullMarked
package io.tenon.connect.transforms.format;

import org.jspecify.annotations.NullMarked;
