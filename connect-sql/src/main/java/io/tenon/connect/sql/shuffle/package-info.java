/**
 * The blocks of a shuffle, with the progress of their senders, and the inbox in which they wait
 * until an operator can take them.
 */
@NullMarked
package io.tenon.connect.sql.shuffle;

import org.jspecify.annotations.NullMarked;
