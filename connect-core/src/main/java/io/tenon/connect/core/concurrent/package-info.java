/** The threads that work for a task, and the resources that the tasks of a worker share. */
@NullMarked
package io.tenon.connect.core.concurrent;

import org.jspecify.annotations.NullMarked;
