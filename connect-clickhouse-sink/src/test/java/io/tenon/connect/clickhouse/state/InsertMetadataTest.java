package io.tenon.connect.clickhouse.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.store.InsertIntent;
import io.tenon.connect.core.time.Clock;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import org.junit.jupiter.api.Test;

class InsertMetadataTest {
  @Test
  void metadataOfFormatOneAreReadAndWrittenUnchanged() throws IOException {
    String stored;
    try (InputStream fixture =
        getClass().getResourceAsStream("/io/tenon/connect/clickhouse/insert-terms-format-1.txt")) {
      stored = new String(fixture.readAllBytes(), UTF_8).strip();
    }
    BlockWatermarks watermarks =
        new BlockWatermarks(
            "e0658080",
            1798624978397L,
            Map.of("badc8942", new BlockWatermarks.Watermark(1798622581397L, 8, 9, 13, 1, 2)));
    InsertMetadata metadata =
        new InsertMetadata(
            "h",
            "s",
            "i",
            "a",
            new InsertMetadata.Size(2, 40),
            "c9b190a5",
            "d7440fe2",
            "e35a8bf0",
            100,
            watermarks,
            7);

    assertThat(InsertMetadata.of(intent(stored), Clock.SYSTEM)).isEqualTo(metadata);
    assertThat(InsertMetadata.attemptTokenOf(intent(stored))).isEqualTo("a");
    assertThat(metadata.text()).isEqualTo(stored);
    assertThatThrownBy(
            () -> InsertMetadata.of(intent(stored.replace("format=1", "format=2")), Clock.SYSTEM))
        .hasMessageContaining("upgrade the sink");
  }

  private static InsertIntent intent(String metadata) {
    return new InsertIntent(
        new InsertIntent.Stream("t", 0, "db.t"), 1, 0, 9, 0, -1, "token", metadata, false);
  }
}
