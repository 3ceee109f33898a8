package io.tenon.connect.core.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BoundedCacheTest {
  private final List<String> loads = new ArrayList<>();

  @Test
  void valueUsedLongestAgoLeaves() {
    BoundedCache<String, Boolean> cache = new BoundedCache<>(2);

    Stream.of("a", "b", "a", "c", "a", "b").forEach(key -> cache.get(key, loads::add));

    assertThat(loads).containsExactly("a", "b", "c", "b");
  }

  @Test
  void valuePastItsLifetimeIsLoadedAgain() {
    BoundedCache<String, Boolean> cache = new BoundedCache<>(2, Duration.ZERO);

    Stream.of("a", "a").forEach(key -> cache.get(key, loads::add));

    assertThat(loads).containsExactly("a", "a");
  }
}
