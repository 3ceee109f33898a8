/** The plugins' entry points. Their class names are part of users' configurations. */
@NullMarked
package io.tenon.connect.transforms;

import org.jspecify.annotations.NullMarked;
