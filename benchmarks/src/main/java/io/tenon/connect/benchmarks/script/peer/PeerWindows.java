package io.tenon.connect.benchmarks.script.peer;

import java.time.Duration;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.TimeWindows;

/** The windows that several of the Kafka Streams jobs use. */
final class PeerWindows {
  static final Duration GRACE = Duration.ofSeconds(1);
  static final TimeWindows TUMBLING = TimeWindows.ofSizeAndGrace(Duration.ofSeconds(10), GRACE);
  static final TimeWindows HOPPING = TUMBLING.advanceBy(Duration.ofSeconds(2));

  private PeerWindows() {}

  static SessionWindows sessions(int gapSeconds) {
    return SessionWindows.ofInactivityGapAndGrace(Duration.ofSeconds(gapSeconds), GRACE);
  }
}
