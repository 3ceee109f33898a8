package io.tenon.connect.localstack.database;

import io.tenon.connect.localstack.process.Commands;
import io.tenon.connect.localstack.process.Loopback;
import io.tenon.connect.localstack.process.ServerProcess;
import io.tenon.connect.localstack.process.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A transaction pooler in front of PostgreSQL. It rotates its sessions, so consecutive transactions
 * of a client get different ones.
 */
public final class PgBouncer extends ServerProcess {
  private final int port = Loopback.freePort();
  private final Path config;

  public PgBouncer(Path folder, Postgres server) {
    super(folder);
    config = folder.resolve("pgbouncer.ini");
    Path users = folder.resolve("users");
    Unchecked.run(
        () -> {
          Files.writeString(
              users, "\"" + Postgres.USER + "\" \"" + DatabaseServer.PASSWORD + "\"\n");
          Files.write(
              config,
              List.of(
                  "[databases]",
                  "* = host=" + server.host() + " port=" + server.port(),
                  "[pgbouncer]",
                  "listen_addr = " + Loopback.HOST,
                  "listen_port = " + port,
                  "unix_socket_dir =",
                  "auth_type = scram-sha-256",
                  "auth_file = " + users,
                  "pool_mode = transaction",
                  "min_pool_size = 3",
                  "server_round_robin = 1",
                  "server_login_retry = 1",
                  "ignore_startup_parameters = extra_float_digits"));
        });
  }

  public int port() {
    return port;
  }

  @Override
  protected List<String> command() {
    String program =
        Commands.onPath("pgbouncer")
            .orElseThrow(() -> new IllegalStateException("Put pgbouncer on PATH"))
            .resolve("pgbouncer")
            .toString();
    return Commands.unprivileged(List.of(program, config.toString()));
  }

  @Override
  public boolean isReady() {
    return Loopback.isListening(port);
  }
}
