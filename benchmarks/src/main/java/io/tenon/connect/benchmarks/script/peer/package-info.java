/** The programs that scripts are compared with. They run in JVMs that have their libraries. */
@NullMarked
package io.tenon.connect.benchmarks.script.peer;

import org.jspecify.annotations.NullMarked;
