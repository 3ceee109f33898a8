/** The parts in which one database differs from another. */
@NullMarked
package io.tenon.connect.jdbc.dialect;

import org.jspecify.annotations.NullMarked;
