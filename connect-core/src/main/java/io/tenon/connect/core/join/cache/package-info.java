/**
 * The PARTIAL and FULL caches of a lookup, which {@code CachedTable} puts in front of any table.
 */
@NullMarked
package io.tenon.connect.core.join.cache;

import org.jspecify.annotations.NullMarked;
