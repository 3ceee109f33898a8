package io.tenon.connect.it.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.ProjectFiles;
import io.tenon.connect.localstack.process.Commands;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Runs the alert rules in Prometheus's own engine, on synthetic series. MonitoringIT checks that
 * the metrics in the rules exist.
 */
@Tag("installed-servers")
class AlertsIT {
  private static final String CASES = "integration-tests/src/test/resources/alerts-test.yml";

  @Test
  void eachAlertFiresOnItsFailureAndNoneOnAHealthyCluster() throws IOException {
    assertThat(Commands.run(ProjectFiles.ROOT, List.of("promtool", "test", "rules", CASES)))
        .contains("SUCCESS");

    String cases = ProjectFiles.text(CASES);
    assertThat(
            Pattern.compile("alert: (\\w+)")
                .matcher(ProjectFiles.text("monitoring/alerts.yml"))
                .results())
        .isNotEmpty()
        .allSatisfy(alert -> assertThat(cases).contains("alertname=\"" + alert.group(1) + '"'));
  }
}
