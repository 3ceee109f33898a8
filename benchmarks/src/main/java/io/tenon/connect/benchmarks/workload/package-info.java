/** The records, topics and tables that are measured. */
@NullMarked
package io.tenon.connect.benchmarks.workload;

import org.jspecify.annotations.NullMarked;
