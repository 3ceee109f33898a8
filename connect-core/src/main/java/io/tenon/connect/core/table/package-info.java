/** Tables and their columns, as the write pipeline sees them. */
@NullMarked
package io.tenon.connect.core.table;

import org.jspecify.annotations.NullMarked;
