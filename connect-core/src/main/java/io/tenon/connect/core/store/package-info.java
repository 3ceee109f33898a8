/**
 * The interfaces that a database gives the write pipeline: a {@code TableStore} with transactions,
 * or an {@code AppendStore} with none.
 */
@NullMarked
package io.tenon.connect.core.store;

import org.jspecify.annotations.NullMarked;
