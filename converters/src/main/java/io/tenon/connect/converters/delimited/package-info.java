/** The DELIMITED format: a message is one line of separated values. */
@NullMarked
package io.tenon.connect.converters.delimited;

import org.jspecify.annotations.NullMarked;
