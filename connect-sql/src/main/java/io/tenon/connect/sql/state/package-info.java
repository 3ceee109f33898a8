/**
 * The state of operators: stores of bytes, the caches before them, and the memory that both share.
 */
@NullMarked
package io.tenon.connect.sql.state;

import org.jspecify.annotations.NullMarked;
