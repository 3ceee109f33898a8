/**
 * A topic as the table of a join. One thread reads the topic into a store that a worker's tasks
 * share.
 */
@NullMarked
package io.tenon.connect.transforms.lookup;

import org.jspecify.annotations.NullMarked;
