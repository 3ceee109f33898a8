/**
 * The bounded buffer between a task's thread and its writer, and the compact form in which records
 * wait there.
 */
@NullMarked
package io.tenon.connect.core.sink.buffer;

import org.jspecify.annotations.NullMarked;
