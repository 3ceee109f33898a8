/**
 * Writes to a database that only appends. Under exactly_once, a stored intent precedes each insert
 * and fences a zombie task.
 */
@NullMarked
package io.tenon.connect.core.sink.append;

import org.jspecify.annotations.NullMarked;
