/** Real servers on loopback, each in a process of its own that a test can kill and restart. */
@NullMarked
package io.tenon.connect.localstack;

import org.jspecify.annotations.NullMarked;
