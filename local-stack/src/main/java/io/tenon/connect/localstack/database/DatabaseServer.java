package io.tenon.connect.localstack.database;

import io.tenon.connect.localstack.process.Loopback;
import io.tenon.connect.localstack.process.ServerProcess;
import java.nio.file.Path;

/** A database server that is reached over JDBC. */
public abstract class DatabaseServer extends ServerProcess {
  public static final String PASSWORD = "local-stack-password";

  private final int port = Loopback.freePort();

  DatabaseServer(Path folder) {
    super(folder);
  }

  /** Returns a client for an existing database. The caller closes the client. */
  public abstract Database database(String name);

  abstract Database administration();

  public final String host() {
    return Loopback.HOST;
  }

  public final int port() {
    return port;
  }

  /** Creates a database and returns a client for it. The caller closes the client. */
  public final Database createDatabase(String name) {
    try (Database admin = administration()) {
      admin.execute("CREATE DATABASE " + name);
    }
    return database(name);
  }

  @Override
  public final boolean isReady() {
    try (Database admin = administration()) {
      return admin.isUp();
    }
  }
}
