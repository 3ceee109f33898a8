package io.tenon.connect.core.failure;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class BisectionTest {
  @Property(tries = 100, seed = "20")
  void oneBadRecordIsFoundInLogarithmicallyManyTries(@ForAll @IntRange(max = 1023) int bad) {
    assertThat(tries(Set.of(bad), false)).isLessThanOrEqualTo(42);
  }

  @Test
  void hintFindsTheRecordAtOnce() {
    assertThat(tries(Set.of(700), true)).isEqualTo(4);
  }

  @Test
  void hintIsNotFollowedTwiceInOneRange() {
    Bisection bisection = new Bisection(1024);
    bisection.retryBefore(0, 1000);

    assertThat(bisection.next(0)).isEqualTo(1000);
    assertThat(bisection.takesHint(0)).isFalse();
    assertThat(bisection.next(1000)).isEqualTo(1);
    assertThat(bisection.takesHint(1000)).isTrue();
  }

  private static int tries(Set<Integer> bad, boolean hints) {
    Bisection bisection = new Bisection(1024);
    Set<Integer> rejected = new HashSet<>();
    int tries = 0;
    for (int done = 0; done < 1024; tries++) {
      int length = Math.min(bisection.next(done), 1024 - done);
      OptionalInt first = IntStream.range(done, done + length).filter(bad::contains).findFirst();
      if (first.isEmpty()) {
        done += length;
        bisection.succeeded();
      } else if (length == 1) {
        rejected.add(done++);
      } else if (hints && bisection.takesHint(done)) {
        bisection.retryBefore(done, first.getAsInt() - done);
      } else {
        bisection.retryWith(length / 2);
      }
    }
    assertThat(rejected).isEqualTo(bad);
    return tries;
  }
}
