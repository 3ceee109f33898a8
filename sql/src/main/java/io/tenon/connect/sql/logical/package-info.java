/**
 * The logical plan of a script: a graph of relational steps from its source topics to its result
 * topics. Every name in it is resolved and every type is checked. It says nothing of tasks,
 * partitions or bytes.
 */
@NullMarked
package io.tenon.connect.sql.logical;

import org.jspecify.annotations.NullMarked;
