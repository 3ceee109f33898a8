/** The clock that is given to every class that reads the time or sleeps. */
@NullMarked
package io.tenon.connect.core.time;

import org.jspecify.annotations.NullMarked;
