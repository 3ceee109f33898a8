/**
 * A topic as the table of a join: one thread follows it into a store that a worker's tasks share.
 */
@NullMarked
package io.tenon.connect.transforms.lookup;

import org.jspecify.annotations.NullMarked;
