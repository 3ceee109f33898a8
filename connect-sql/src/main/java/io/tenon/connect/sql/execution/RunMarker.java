package io.tenon.connect.sql.execution;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.sql.format.CarriedHeaders;
import java.util.Arrays;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;

/**
 * Marks the records that a script writes to a topic which it also reads, as INSERT INTO does. A
 * reset keeps that topic, and the script then writes those records again. It must not read the
 * earlier run's copies as well. The mark is a header with the application's ID and the run's.
 */
public final class RunMarker {
  private static final String HEADER = CarriedHeaders.RUN;

  private final byte[] application;
  private final byte[] run;

  public RunMarker(String applicationId, String runId) {
    application = (applicationId + "/").getBytes(UTF_8);
    run = (applicationId + "/" + runId).getBytes(UTF_8);
  }

  public void mark(Headers headers) {
    headers.add(HEADER, run);
  }

  /** Returns whether this connector wrote the record before a reset. */
  public boolean isOfEarlierRun(Headers headers) {
    Header header = headers.lastHeader(HEADER);
    byte[] mark = header == null ? null : header.value();
    return mark != null
        && Arrays.mismatch(mark, application) == application.length
        && !Arrays.equals(mark, run);
  }

  /** Returns whether this run wrote the record. */
  public boolean isOfThisRun(Headers headers) {
    Header header = headers.lastHeader(HEADER);
    return header != null && Arrays.equals(header.value(), run);
  }
}
