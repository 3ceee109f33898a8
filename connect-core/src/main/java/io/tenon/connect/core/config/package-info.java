/** How a plugin defines, reads and validates its options. */
@NullMarked
package io.tenon.connect.core.config;

import org.jspecify.annotations.NullMarked;
