package io.tenon.connect.clickhouse.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.table.Intent;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import org.junit.jupiter.api.Test;

class InsertTermsTest {
  @Test
  void termsOfFormatOneAreReadAndWrittenUnchanged() throws IOException {
    String stored;
    try (InputStream fixture =
        getClass().getResourceAsStream("/io/tenon/connect/clickhouse/insert-terms-format-1.txt")) {
      stored = new String(fixture.readAllBytes(), UTF_8).strip();
    }
    Marks marks =
        new Marks(
            "e0658080",
            1798624978397L,
            Map.of("badc8942", new Marks.Mark(1798622581397L, 8, 9, 13, 1, 2)));
    InsertTerms terms =
        new InsertTerms(
            "h",
            "s",
            "i",
            "a",
            new InsertTerms.Size(2, 40),
            "c9b190a5",
            "d7440fe2",
            "e35a8bf0",
            100,
            marks,
            7);

    assertThat(InsertTerms.of(intent(stored))).isEqualTo(terms);
    assertThat(InsertTerms.attemptOf(intent(stored))).isEqualTo("a");
    assertThat(terms.text()).isEqualTo(stored);
    assertThatThrownBy(() -> InsertTerms.of(intent(stored.replace("format=1", "format=2"))))
        .hasMessageContaining("upgrade the sink");
  }

  private static Intent intent(String terms) {
    return new Intent(new Intent.Stream("t", 0, "db.t"), 1, 0, 9, 0, -1, "token", terms, false);
  }
}
