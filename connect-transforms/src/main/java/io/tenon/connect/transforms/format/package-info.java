/** Keys and values that a plugin reads or writes itself, with the suite's converters. */
@NullMarked
package io.tenon.connect.transforms.format;

import org.jspecify.annotations.NullMarked;
