package io.tenon.connect.core.vector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.failure.BadRecordException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FloatVectorTest {
  private static FloatVector read(Object value) {
    return (FloatVector) FloatVector.TYPE.from(null).apply(value);
  }

  @Test
  void everyFormGivesTheSameVector() {
    for (Object form :
        List.of(
            List.of(1.5, 0, -2f),
            "[1.5, 0, -2]",
            "{3:-2, 1:1.5}/3",
            Map.of("dimensions", (short) 3, "vector", Map.of((short) 1, 1.5, (short) 3, -2.0)),
            Map.of("dimensions", 3L, "vector", List.of(List.of(3L, -2), List.of(1L, 1.5))))) {
      assertThat(read(form).denseText()).isEqualTo("[1.5,0.0,-2.0]");
      assertThat(read(form).sparseText()).isEqualTo("{1:1.5,3:-2.0}/3");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[1,]",
        "[NaN]",
        "[1e39]",
        "{0:1}/3",
        "{4:1}/3",
        "{1:1,1:2}/3",
        "{1}/3",
        "{}/99999"
      })
  void malformedVectorIsRefused(String text) {
    assertThatThrownBy(() -> read(text).toArray()).isInstanceOf(BadRecordException.class);
  }

  @Test
  void damagedTextIsRefusedOrSurvivesARoundTrip() {
    Random random = new Random(3);
    int accepted = 0;
    for (int i = 0; i < 3_000; i++) {
      char[] text = (i % 2 == 0 ? "[1.5,20,-3e2]" : "{1:1.5,12:-2}/40").toCharArray();
      text[random.nextInt(text.length)] = "[]{}/:,.-e 09".charAt(random.nextInt(13));
      String sparse;
      try {
        sparse = read(new String(text)).sparseText();
      } catch (BadRecordException e) {
        continue;
      }
      accepted++;
      assertThat(read(sparse).sparseText()).isEqualTo(sparse);
    }
    assertThat(accepted).isBetween(100, 2_900);
  }
}
