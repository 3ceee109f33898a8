/** The JMH benchmarks of converters and transforms. */
@NullMarked
package io.tenon.connect.benchmarks.micro;

import org.jspecify.annotations.NullMarked;
