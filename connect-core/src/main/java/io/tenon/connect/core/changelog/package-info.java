/** How a filter, a join or a new key turns one changelog into another. */
@NullMarked
package io.tenon.connect.core.changelog;

import org.jspecify.annotations.NullMarked;
