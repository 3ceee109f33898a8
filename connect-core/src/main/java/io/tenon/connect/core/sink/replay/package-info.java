/**
 * Replays another connector's dead letters. Each is mapped as of its first position, and the
 * original topic is read from there on, so that only what no later change has overwritten is
 * written. One thread does all of it.
 */
@NullMarked
package io.tenon.connect.core.sink.replay;

import org.jspecify.annotations.NullMarked;
