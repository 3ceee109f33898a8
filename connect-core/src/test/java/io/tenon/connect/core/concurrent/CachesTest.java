package io.tenon.connect.core.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.benmanes.caffeine.cache.Cache;
import io.tenon.connect.core.time.ManualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CachesTest {
  private final ManualClock clock = new ManualClock(Instant.EPOCH);
  private final List<Integer> loads = new ArrayList<>();

  @Test
  void callerEvictsBeforeItReturns() {
    Cache<Integer, Boolean> cache = Caches.bounded(2);

    IntStream.range(0, 100).forEach(key -> cache.get(key, loads::add));

    assertThat(cache.estimatedSize()).isEqualTo(2);
  }

  @Test
  void valueIsLoadedAgainAtTheEndOfItsLifetime() {
    Cache<Integer, Boolean> cache = Caches.bounded(2, Duration.ofSeconds(10), clock);
    cache.get(1, loads::add);

    clock.advance(Duration.ofSeconds(9));
    cache.get(1, loads::add);
    assertThat(loads).containsExactly(1);

    clock.advance(Duration.ofSeconds(1));
    cache.get(1, loads::add);
    assertThat(loads).containsExactly(1, 1);
  }

  @Test
  void lifetimeOfZeroCachesNothing() {
    Cache<Integer, Boolean> cache = Caches.bounded(2, Duration.ZERO, clock);

    cache.get(1, loads::add);
    cache.get(1, loads::add);

    assertThat(loads).containsExactly(1, 1);
  }
}
