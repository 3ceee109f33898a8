/**
 * The task's side of the write pipeline, which answers Connect's calls. The packages below it are
 * the steps of a record's way: buffer, mapping, and then transactional or append.
 */
@NullMarked
package io.tenon.connect.core.sink;

import org.jspecify.annotations.NullMarked;
