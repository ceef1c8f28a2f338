from tests.lab.harbour import ask, harbour_archive

__all__ = ["ask", "harbour_archive"]
