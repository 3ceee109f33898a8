/** The built-in functions and their descriptors. */
@NullMarked
package io.tenon.connect.sql.function;

import org.jspecify.annotations.NullMarked;
