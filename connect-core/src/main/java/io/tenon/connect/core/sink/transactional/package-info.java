/**
 * Writes to a database with transactions. Changes are reduced by key here, and stored offsets fence
 * a zombie task.
 */
@NullMarked
package io.tenon.connect.core.sink.transactional;

import org.jspecify.annotations.NullMarked;
