"""Simulated surveys: do the corrected counts hold the truth, and what do they cost in answers?"""
