/** The sink's options, its checks at submission, and its transactions. */
@NullMarked
package io.tenon.connect.jdbc.sink;

import org.jspecify.annotations.NullMarked;
