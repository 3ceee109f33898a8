/** The formats of keys and values as users name them, and the window that a key may end in. */
@NullMarked
package io.tenon.connect.core.format;

import org.jspecify.annotations.NullMarked;
