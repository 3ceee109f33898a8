/** Programs, ports and folders: what every server of the stack needs. */
@NullMarked
package io.tenon.connect.localstack.process;

import org.jspecify.annotations.NullMarked;
