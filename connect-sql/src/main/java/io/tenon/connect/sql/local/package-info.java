/** Runs a script's operators in memory, with no broker. */
@NullMarked
package io.tenon.connect.sql.local;

import org.jspecify.annotations.NullMarked;
