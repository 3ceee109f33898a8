/** Tables as the write pipeline sees them, and the interface that a database gives it. */
@NullMarked
package io.tenon.connect.core.table;

import org.jspecify.annotations.NullMarked;
